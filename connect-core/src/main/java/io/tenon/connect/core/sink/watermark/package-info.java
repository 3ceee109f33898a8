/**
 * Tells the writer of tables with foreign keys how far all of a connector's tasks have come. The
 * task's thread runs the {@link io.tenon.connect.core.sink.watermark.WatermarkTracker}, because
 * only that thread may use the consumer.
 */
@NullMarked
package io.tenon.connect.core.sink.watermark;

import org.jspecify.annotations.NullMarked;
