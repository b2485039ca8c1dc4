require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables"];

if environment :matches "imap.user" "*" { set "user" "${1}"; }

if environment :is "imap.mailbox" "Junk" {
  pipe :copy "mailfilter-learn" ["spam", "${user}"];
# Throwing spam away does not make it good mail. Mail programs have several names for the bin.
} elsif not environment :matches "imap.mailbox" ["Trash", "Trash/*", "Trash.*", "Deleted *", "ゴミ箱", "ごみ箱", "削除済み*"] {
  pipe :copy "mailfilter-learn" ["ham", "${user}"];
}
