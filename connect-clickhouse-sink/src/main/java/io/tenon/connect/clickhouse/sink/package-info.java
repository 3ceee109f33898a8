/** ClickHouse as the write pipeline's store, and the validation of a submitted sink. */
@NullMarked
package io.tenon.connect.clickhouse.sink;

import org.jspecify.annotations.NullMarked;
