expect '03-01 food 12.50 lunch' "$(sh tally list | head -n 1)"
