/** The options of the ClickHouse sink. */
@NullMarked
package io.tenon.connect.clickhouse.config;

import org.jspecify.annotations.NullMarked;
