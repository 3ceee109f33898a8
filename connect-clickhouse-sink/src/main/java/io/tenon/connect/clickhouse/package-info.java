/** The ClickHouse sink's entry points. */
@NullMarked
package io.tenon.connect.clickhouse;

import org.jspecify.annotations.NullMarked;
