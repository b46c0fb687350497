"""The game Fox and Hens, in which twenty hens try to fill the stall past two foxes."""
