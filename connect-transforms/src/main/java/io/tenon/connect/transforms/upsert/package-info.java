/** Turns the change events of Debezium, Maxwell and Canal into keyed rows and tombstones. */
@NullMarked
package io.tenon.connect.transforms.upsert;

import org.jspecify.annotations.NullMarked;
