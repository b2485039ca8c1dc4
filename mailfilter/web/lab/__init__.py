"""The lab page: four models side by side on a user's own labelled mail."""
