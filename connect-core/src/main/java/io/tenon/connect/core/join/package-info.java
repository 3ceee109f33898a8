/** The join of records to a table's rows, for any kind of table. */
@NullMarked
package io.tenon.connect.core.join;

import org.jspecify.annotations.NullMarked;
