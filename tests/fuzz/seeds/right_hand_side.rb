title
rhsrs case c 2 1 1
(2I2) (1I2) (2F3.0)
 1 2
 2
 5. 6.
