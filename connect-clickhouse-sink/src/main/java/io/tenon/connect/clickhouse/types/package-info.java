/** ClickHouse's column types: which values each takes, and how it is encoded in RowBinary. */
@NullMarked
package io.tenon.connect.clickhouse.types;

import org.jspecify.annotations.NullMarked;
