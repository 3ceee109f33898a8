/** The operators of joins. */
@NullMarked
package io.tenon.connect.sql.join;

import org.jspecify.annotations.NullMarked;
