/** Builds and sends inserts. */
@NullMarked
package io.tenon.connect.clickhouse.insert;

import org.jspecify.annotations.NullMarked;
