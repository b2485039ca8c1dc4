require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables"];

if environment :matches "imap.user" "*" { set "user" "${1}"; }
if environment :matches "imap.mailbox" "*" { set "folder" "${1}"; }

if string :is "${folder}" "Junk" {
  pipe :copy "mailfilter-learn" ["spam", "${user}", "${folder}"];
} else {
  # mailfilter knows the names of bins and of other spam folders, and learns nothing from a move there.
  pipe :copy "mailfilter-learn" ["ham", "${user}", "${folder}"];
}
