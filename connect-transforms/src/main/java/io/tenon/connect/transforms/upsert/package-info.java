/** The change events of Debezium, Maxwell and Canal, as keyed rows and tombstones. */
@NullMarked
package io.tenon.connect.transforms.upsert;

import org.jspecify.annotations.NullMarked;
