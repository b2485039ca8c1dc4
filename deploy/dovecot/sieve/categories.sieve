# A user's own script. Mail from people stays in the inbox.
require ["fileinto", "mailbox"];

if header :is "X-Mailfilter-Category" "updates" {
  fileinto :create "Updates";
} elsif header :is "X-Mailfilter-Category" "newsletters" {
  fileinto :create "Newsletters";
} elsif header :is "X-Mailfilter-Category" "lists" {
  fileinto :create "Lists";
}
