package io.tenon.connect.converters;

import io.tenon.connect.core.metrics.MetricGroup;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/**
 * The metrics of one format. They cover the whole worker, because a converter does not know its
 * task and is never closed.
 */
final class ConverterMetrics {
  private static final Map<String, ConverterMetrics> FORMATS = new ConcurrentHashMap<>();

  private final MetricGroup bean = new MetricGroup();
  final LongAdder read = bean.counter("messages-read", "Keys and values read");
  final LongAdder written = bean.counter("messages-written", "Keys and values written");
  final LongAdder rejected = bean.counter("messages-rejected", "Keys and values of bad records");

  private ConverterMetrics(String format) {
    bean.publish("converter", "format", format);
  }

  static ConverterMetrics of(String format) {
    return FORMATS.computeIfAbsent(format, ConverterMetrics::new);
  }
}
