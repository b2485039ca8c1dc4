"""SpamAssassin's spamd protocol, so that spamc, Exim and Haraka can ask mailfilter instead."""
