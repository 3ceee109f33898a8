/** Key-value stores, on the heap and in RocksDB. */
@NullMarked
package io.tenon.connect.transforms.lookup.store;

import org.jspecify.annotations.NullMarked;
