"""What mail programs and providers call their folders and labels, language by language.

Names are separated by "|", the likeliest first. Case, width, hyphens and underscores do not matter.
"""

SPAM = (
    "junk|junk mail|junk email|junk e-mail|junkmail|spam|spams|spam mail|spambox|bulk mail|bulk|"
    "迷惑メール|迷惑メールフォルダ|迷惑メールフォルダー|迷惑メールボックス|迷惑|スパム|スパムメール|"
    "ジャンク|ジャンクメール|"
    "spamverdacht|unerwünscht|unerwünschte e-mails|"
    "courrier indésirable|courriers indésirables|indésirables|indésirable|éléments indésirables|"
    "pourriel|pourriels|correo no deseado|no deseado|correo basura|correu brossa|"
    "posta indesiderata|indesiderata|lixo eletrônico|lixo eletrónico|lixo electrónico|"
    "e-mail de lixo|correio não solicitado|ongewenste e-mail|ongewenste mail|ongewenst|"
    "skräppost|skräp|uønsket mail|uønsket post|uønsket e-post|uønsket|søppelpost|roskaposti|"
    "wiadomości-śmieci|niechciane|nevyžádaná pošta|nevyžádaná|nevyžiadaná pošta|levélszemét|"
    "e-mail nedorit|mesaje nesolicitate|neželjena pošta|vsiljena pošta|"
    "спам|нежелательная почта|небажана пошта|нежелана поща|"
    "ανεπιθύμητα|ανεπιθύμητη αλληλογραφία|gereksiz|gereksiz e-posta|önemsiz e-posta|istenmeyen|"
    "垃圾邮件|垃圾郵件|垃圾信件|스팸|스팸함|스팸메일함|스팸편지함|정크 메일|"
    "thư rác|email sampah|จดหมายขยะ|อีเมลขยะ|สแปม|स्पैम|ספאם|דואר זבל|"
    "الرسائل غير المرغوب فيها|البريد العشوائي|البريد غير الهام"
)
INBOX = (
    "inbox|受信トレイ|受信箱|受信ボックス|受信フォルダ|受信|"
    "posteingang|boîte de réception|courrier entrant|bandeja de entrada|recibidos|safata d'entrada|"
    "posta in arrivo|caixa de entrada|postvak in|inkorg|inkorgen|indbakke|innboks|saapuneet|postilaatikko|"
    "odebrane|skrzynka odbiorcza|doručená pošta|doručené|beérkező levelek|beérkezett üzenetek|"
    "mesaje primite|входящие|вхідні|входяща поща|εισερχόμενα|gelen kutusu|"
    "收件箱|收件匣|받은편지함|받은 편지함|받은메일함|hộp thư đến|kotak masuk|กล่องจดหมาย|इनबॉक्स|"
    "דואר נכנס|البريد الوارد|علبة الوارد"
)
GOOD = "ham|easy ham|hard ham|not spam|no spam|non spam|nonspam|notspam|nospam|not junk|kein spam"
SENT = (
    "sent|sent items|sent mail|sent messages|"
    "送信済み|送信済みトレイ|送信済みアイテム|送信済みメール|送信済みメッセージ|送信箱|送信|送信済|"
    "gesendet|gesendete elemente|gesendete objekte|gesendete nachrichten|"
    "messages envoyés|éléments envoyés|envoyés|envoyé|"
    "enviados|enviado|enviadas|elementos enviados|mensajes enviados|enviats|"
    "itens enviados|e-mails enviados|mensagens enviadas|correio enviado|"
    "posta inviata|inviati|inviata|inviate|messaggi inviati|"
    "verzonden|verzonden items|verzonden berichten|skickat|skickade|skickade objekt|"
    "sendt|sendt post|sendte elementer|sendte|lähetetyt|lähetetyt viestit|"
    "wysłane|elementy wysłane|odeslaná pošta|odeslané|odoslaná pošta|odoslané|"
    "elküldött levelek|elküldött elemek|elküldött|elküldve|trimise|mesaje trimise|elemente trimise|poslano|"
    "отправленные|надіслані|відправлені|изпратени|απεσταλμένα|"
    "gönderilmiş postalar|gönderilmiş öğeler|gönderilenler|gönderildi|"
    "已发送|已发送邮件|已发邮件|寄件備份|已傳送|보낸편지함|보낸 편지함|보낸메일함|"
    "đã gửi|thư đã gửi|terkirim|item terkirim|ส่งแล้ว|भेजे गए|נשלח|דואר יוצא|פריטים שנשלחו|"
    "المرسلة|البريد المرسل|العناصر المرسلة"
)
TRASH = (
    "trash|deleted items|deleted messages|deleted|bin|"
    "ゴミ箱|ごみ箱|削除済み|削除済みアイテム|削除済みメッセージ|"
    "papierkorb|gelöscht|gelöschte elemente|gelöschte objekte|gelöschte nachrichten|"
    "corbeille|éléments supprimés|messages supprimés|papelera|elementos eliminados|eliminados|paperera|"
    "cestino|posta eliminata|elementi eliminati|lixeira|lixo|itens excluídos|itens eliminados|"
    "prullenbak|prullenmand|verwijderde items|papperskorg|papperskorgen|borttaget|borttagna objekt|"
    "papirkurv|papirkurven|slettet post|slettede elementer|roskakori|poistetut|"
    "kosz|elementy usunięte|koš|kôš|odstraněná pošta|odstránená pošta|kuka|törölt elemek|"
    "coș de gunoi|coş de gunoi|elemente șterse|otpad|smeće|smetnjak|"
    "корзина|удаленные|удалённые|кошик|видалені|кошче|κάδος απορριμμάτων|κάδος|διαγραμμένα|"
    "çöp kutusu|çöp|silinmiş öğeler|已删除|已删除邮件|垃圾桶|废纸篓|回收站|刪除的郵件|휴지통|지운 편지함|"
    "thùng rác|sampah|item terhapus|ถังขยะ|ट्रैश|אשפה|פריטים שנמחקו|المهملات|العناصر المحذوفة"
)
DRAFTS = (
    "draft|drafts|templates|outbox|unsent messages|下書き|草稿|テンプレート|送信トレイ|未送信メッセージ|"
    "entwürfe|entwurf|vorlagen|postausgang|brouillons|brouillon|modèles|boîte d'envoi|"
    "borradores|borrador|plantillas|bandeja de salida|esborranys|bozze|bozza|posta in uscita|"
    "rascunhos|rascunho|caixa de saída|concepten|postvak uit|utkast|utkorg|kladder|udbakke|utboks|"
    "luonnokset|wersje robocze|kopie robocze|robocze|szkice|koncepty|piszkozatok|ciorne|schițe|"
    "mesaje nefinalizate|skice|osnutki|черновики|черновик|исходящие|чернетки|чернови|πρόχειρα|taslaklar|"
    "草稿箱|发件箱|寄件匣|임시보관함|임시 보관함|thư nháp|draf|ร่างจดหมาย|ड्राफ़्ट|טיוטות|المسودات"
)
ARCHIVE = (
    "archive|archives|アーカイブ|archived|アーカイブ済み|archiv|archiviert|archivés|archivé|archivo|"
    "archivados|archivado|archivio|archiviati|arquivo|arquivo morto|arquivadas|arquivados|archief|"
    "gearchiveerd|arkiv|arkiverade|arkiveret|arkivert|arkisto|archiwum|zarchiwizowane|архив|архів|"
    "arşiv|归档|已归档|封存|已封存|보관함"
)
# Spam may be among the rest.
ALL_MAIL = (
    "all mail|all mail including spam and trash|すべてのメール|迷惑メールとゴミ箱を含むすべてのメール|"
    "alle nachrichten|alle e-mails|tous les messages|todos|todo el correo|tutti i messaggi|"
    "todos os e-mails|todo o correio|alle berichten|alle e-mail|wszystkie|вся почта|уся пошта|"
    "tüm postalar|所有邮件|所有郵件|전체보관함"
)
UNSORTED = "unsure|chat|chats|チャット|unbekannt"

GMAIL_UNREAD = (
    "unread|未読|ungelesen|non lus|non lu|no leídos|no leído|da leggere|non letti|não lidas|não lida|"
    "não lidos|ongelezen|olästa|oläst|ulæste|ulæst|uleste|ulest|lukemattomat|nieprzeczytane|nepřečtené|"
    "olvasatlan|necitite|непрочитанные|непрочитані|μη αναγνωσμένα|okunmamış|未读|未讀|未讀取|읽지않음|"
    "읽지 않음|chưa đọc|belum dibaca"
)
GMAIL_STARRED = (
    "starred|スター付き|markiert|suivis|messages suivis|destacados|speciali|com estrela|met ster|stjärnmärkt|"
    "stjernemarkeret|stjernemerket|tähdellä merkityt|oznaczone gwiazdką|s hvězdičkou|помеченные|yıldızlı|"
    "已加星标|已加星號|별표편지함"
)
# Gmail's labels that are states of a message, and no place.
GMAIL_STATES = (
    "opened|important|snoozed|開封済み|重要|geöffnet|wichtig|"
    "ouvert|ouverts|importants|abierto|abiertos|importante|importantes|"
    "aperti|aperto|importanti|aberta|abertas|aberto|geopend|belangrijk|"
    "öppnade|viktigt|åbnet|vigtig|åpnet|viktig|avattu|tärkeät|otwarte|ważne|otevřeno|důležité|"
    "открытые|важные|açıldı|önemli|已打开|已開啟|열림|중요|중요편지함"
)
GMAIL_CATEGORY = r"imap |[ck]at[eé]gor|カテゴリ|категор|类别|類別|카테고리"
# The word for Gmail's tab in such a label, by the category that it comes nearest to.
GMAIL_TABS = {
    "people": "person|persön|primary|個人|メイン|личн|个人|개인",
    "lists": "for[uo]|fóru|foren|フォーラム|форум|论坛|論壇|포럼",
    "newsletters": "promo|werbung|プロモーション|промо|推广|促銷|프로모션",
    "updates": "update|social|sozial|purchase|bill|travel|benachrichtigung|notifica|mises à jour|"
    "aggiornament|atualiza|新着|ソーシャル|購入|請求|旅行|оповещ|соцсет|动态|最新快訊|社交|업데이트|소셜",
}

# "Old spam" is spam, as "Spam" is.
QUALIFIERS = (
    "old|older|my|saved|backup|copy|folder|confirmed|caught|learn|archive|archived|"
    "alt|alte|alter|ancien|anciens|antiguo|antiguos|"
    "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
)
# A name with one of these in it, such as "Spam reports", may hold either kind. Junko is a person.
DOUBTFUL = (
    r"spam|\bjunk(?:e?mail|box|s)?\b|phish|\bscams?\b|quarant[aäe]*i?n|unwanted|\btrash\b|\bdeleted\b|"
    r"迷惑|スパム|ジャンク|詐欺|フィッシング|ゴミ箱|ごみ箱|ind[eé]sira|pourriel|no deseado|indesiderat|"
    r"unerwünscht|ongewenst|uønsk|skräp|roskapost|nevyž|спам|нежелат|垃圾|스팸|정크"
)
