/** Describes, creates and alters ClickHouse's tables. */
@NullMarked
package io.tenon.connect.clickhouse.table;

import org.jspecify.annotations.NullMarked;
