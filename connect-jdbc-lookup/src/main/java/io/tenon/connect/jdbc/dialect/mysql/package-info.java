/** MySQL and MariaDB, through MariaDB's driver. */
@NullMarked
package io.tenon.connect.jdbc.dialect.mysql;

import org.jspecify.annotations.NullMarked;
