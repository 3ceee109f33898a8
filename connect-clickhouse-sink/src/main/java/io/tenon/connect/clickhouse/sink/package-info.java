/** The store behind the write pipeline: table descriptions, inserts and the state table. */
@NullMarked
package io.tenon.connect.clickhouse.sink;

import org.jspecify.annotations.NullMarked;
