/** Applies the SQL of Select and Where to records: rows, change events and tombstones. */
@NullMarked
package io.tenon.connect.transforms.select;

import org.jspecify.annotations.NullMarked;
