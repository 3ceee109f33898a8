/** The join of a record to a table's row, whatever holds the table. */
@NullMarked
package io.tenon.connect.core.join;

import org.jspecify.annotations.NullMarked;
