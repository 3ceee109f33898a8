/**
 * Debezium's change events. This is the one place that recognises a change event and reads its
 * parts.
 */
@NullMarked
package io.tenon.connect.core.cdc;

import org.jspecify.annotations.NullMarked;
