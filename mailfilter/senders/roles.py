"""Words that say what a sender does, or how urgent it is, and nothing of who it is."""

from .skeletons import is_unspaced, skeleton

_WORDS = """
account accounting accounts admin administration administrator alert alerts and announcements assistance
auth automated billing booking bookings care center centre ceo cfo client clients co com community company
confirmation contact corp corporation customer customers customerservice daemon daily delivery department
dept desk digest director do donotreply dr e editor email events feedback finance for fraud from gmbh group
hello help helpdesk hr human id important inc info information invoice invoices it jp limited llc login ltd
mail mailer management manager marketing member members membership message mr mrs ms my net news newsletter
no noreply not notice notification notifications notify of office official online order orders org payment
payments payroll plc portal postmaster president prof receipts recruiting relations reply reservations
resources root sales secure security service services shipping shop signin staff store subsystem success
support system team tech technical the update updates urgent verification verify web webmaster weekly your
abteilung benachrichtigung buchhaltung dein ihr kontakt konto kunden kundenbetreuung kundencenter
kundendienst kundenservice kundensupport rechnung sicherheit vertrieb wichtig
aide clientèle commande compte de du équipe facturation la le sécurité technique votre
al ao apoio atención atendimento ayuda cliente clientes cuenta equipe equipo facturación segurança seguridad
serviço servicio soporte suporte técnico ventas
assistenza clienti servizio sicurezza supporto klantendienst klantenservice kundservice kundtjänst
asiakaspalvelu biuro klienta obsługa obsługi destek hizmetleri müşteri
администратор безопасности безопасность клиентов команда отдел поддержка поддержки продаж служба техническая
техподдержка уведомление εξυπηρέτηση πελατών υποστήριξη
お客様 お客さま お知らせ お問い合わせ お問合せ ご案内 からの より アカウント インフォメーション オンライン
カスタマー カスタマ グループ サービス サポート システム ショップ スタッフ ストア セキュリティ セキュリティー
センター チーム デスク ニュース ヘルプ マガジン メール メルマガ 運営 営業 営業部 会員 株式会社 管理 管理者
管理部 緊急 経理 経理部 公式 広報 採用 至急 事務局 自動 社長 重要 人事 人事部 相談 相談室 総務 総務部 送信専用
代表取締役 担当 担当者 通知 配信 部長 編集部 窓口 有限会社 合同会社
安全 团队 官方 客服 客户 客戶 服务 服務 管理员 系统 中心 고객 관리자 보안 센터 알림 운영 지원 팀
"""
_ROLES = frozenset(map(skeleton, _WORDS.split()))
_AFFIXES = tuple(sorted(filter(is_unspaced, _ROLES), key=lambda role: (-len(role), role)))


def is_role(word: str) -> bool:
    """Of a skeleton."""
    return word in _ROLES


def without_roles(words: list[str]) -> list[str]:
    """Skeletons, less the role words at either end."""
    if is_unspaced(joined := "".join(words)) and (core := _without_affixes(joined)) != joined:
        return without_roles([core]) if core else []
    kept = [at for at, word in enumerate(words) if word not in _ROLES]
    if not kept:
        return []
    core_words = words[kept[0] : kept[-1] + 1]
    return words if core_words == words else without_roles(core_words)


def _without_affixes(text: str) -> str:
    if text.endswith(_AFFIXES):
        return text.removesuffix(next(filter(text.endswith, _AFFIXES)))
    if text.startswith(_AFFIXES):
        return text.removeprefix(next(filter(text.startswith, _AFFIXES)))
    return text
