/** How a topic's rows, their history and their index are kept in a key-value store. */
@NullMarked
package io.tenon.connect.transforms.lookup.table;

import org.jspecify.annotations.NullMarked;
