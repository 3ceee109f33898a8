/** SQLite, which needs no server. */
@NullMarked
package io.tenon.connect.jdbc.sqlite;

import org.jspecify.annotations.NullMarked;
