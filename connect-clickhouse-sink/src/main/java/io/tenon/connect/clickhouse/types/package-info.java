/** ClickHouse's column types: what each takes, and its bytes in RowBinary. */
@NullMarked
package io.tenon.connect.clickhouse.types;

import org.jspecify.annotations.NullMarked;
