/** SQLite, which needs no server. */
@NullMarked
package io.tenon.connect.jdbc.dialect.sqlite;

import org.jspecify.annotations.NullMarked;
