package io.tenon.connect.sql.logical;

import io.tenon.connect.core.format.MessageFormat;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The format of a topic's keys, or of its values.
 *
 * @param properties those of {@link MessageFormat#PROPERTIES} that the statement gives or inherits,
 *     sorted by name
 */
public record TopicFormat(MessageFormat format, SortedMap<String, String> properties) {
  /** Returns the properties that decide a message's bytes. A result inherits these. */
  public SortedMap<String, String> encoding() {
    SortedMap<String, String> encoding = new TreeMap<>(properties);
    encoding.remove(MessageFormat.FULL_NAME);
    encoding.remove(MessageFormat.SCHEMA_ID);
    return encoding;
  }

  /** Returns the options that the properties give to the format's converter. */
  public Map<String, String> converterOptions() {
    Map<String, String> options = new HashMap<>();
    properties.forEach((name, value) -> options.putAll(format.options(name, value)));
    return options;
  }

  /** Returns the format as a WITH clause has it. {@code side} is KEY or VALUE. */
  public String declaration(String side) {
    StringBuilder text = new StringBuilder(side + "_FORMAT='" + format + "'");
    encoding()
        .forEach(
            (name, value) ->
                text.append(", %s_%s='%s'".formatted(side, name, value.replace("'", "''"))));
    return text.toString();
  }
}
