/** A database table as the table side of a join, with its cache. */
@NullMarked
package io.tenon.connect.jdbc.lookup;

import org.jspecify.annotations.NullMarked;
