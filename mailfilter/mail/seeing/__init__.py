"""What a mail program shows of an HTML part: enough of CSS to tell seen text from hidden."""
