/** The sink's own tables, which hold intents, partition rows and log cursors. */
@NullMarked
package io.tenon.connect.clickhouse.state;

import org.jspecify.annotations.NullMarked;
