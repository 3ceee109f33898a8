/** The interfaces that each database's dialect implements, and the SQL that all dialects share. */
@NullMarked
package io.tenon.connect.jdbc.dialect;

import org.jspecify.annotations.NullMarked;
