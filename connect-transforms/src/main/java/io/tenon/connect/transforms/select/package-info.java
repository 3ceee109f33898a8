/** What a statement or a condition does to records: rows, change events and tombstones. */
@NullMarked
package io.tenon.connect.transforms.select;

import org.jspecify.annotations.NullMarked;
