/** MySQL and MariaDB, through MariaDB's driver. */
@NullMarked
package io.tenon.connect.jdbc.mysql;

import org.jspecify.annotations.NullMarked;
