"""The screened columns: grouped, sorted and put on one scale. Every detector starts here."""
