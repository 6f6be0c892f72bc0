"""What a suite asks: cases, their faults and graders, and the files that hold them."""
