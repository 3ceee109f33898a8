/** The types of SQL values. */
@NullMarked
package io.tenon.connect.sql.type;

import org.jspecify.annotations.NullMarked;
