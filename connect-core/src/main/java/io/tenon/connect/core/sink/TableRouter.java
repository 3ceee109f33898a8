package io.tenon.connect.core.sink;

import io.tenon.connect.core.record.QuotedText;
import io.tenon.connect.core.table.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives each topic its table. */
public final class TableRouter {
  private static final String TOPIC = "${topic}";

  private final List<String> format;
  private final Map<String, TableName> mapping;

  TableRouter(String format, String mapping) {
    this.format = QuotedText.split(format, '.');
    this.mapping = parseMapping(mapping);
  }

  static void checkFormat(String format) {
    TableName.parse(format);
    // A worker leaves a config provider's ${provider:key} in place if it cannot resolve it.
    if (format.replace(TOPIC, "").contains("${")) {
      throw new IllegalArgumentException("the only placeholder is " + TOPIC);
    }
  }

  static Map<String, TableName> parseMapping(String text) {
    Map<String, TableName> mapping = new LinkedHashMap<>();
    for (String item : QuotedText.items(text, ',')) {
      List<String> sides = QuotedText.split(item, '=');
      if (sides.size() != 2) {
        throw new IllegalArgumentException("expected topic=table, found " + item);
      }
      if (mapping.put(QuotedText.unquote(sides.get(0)), TableName.parse(sides.get(1))) != null) {
        throw new IllegalArgumentException("the topic " + sides.get(0) + " has two tables");
      }
    }
    return mapping;
  }

  /** The topic is put in after the format is parsed, so that its quotes mean nothing. */
  public TableName tableOf(String topic) {
    TableName mapped = mapping.get(topic);
    if (mapped != null) {
      return mapped;
    }
    List<String> parts = new ArrayList<>();
    for (String part : format) {
      String name = QuotedText.unquote(part).replace(TOPIC, topic);
      parts.addAll(QuotedText.isQuoted(part) ? List.of(name) : List.of(name.split("\\.", -1)));
    }
    return new TableName(parts);
  }

  /**
   * The tables that the configuration alone names, each with the option that names it.
   *
   * @param topics the topics that records will have, or null if only the records can tell
   */
  public Map<TableName, String> knownTables(@Nullable List<String> topics) {
    Map<TableName, String> tables = new LinkedHashMap<>();
    mapping.values().forEach(table -> tables.put(table, SinkOptions.TABLE_MAPPING));
    if (topics != null) {
      topics.forEach(topic -> tables.putIfAbsent(tableOf(topic), SinkOptions.TABLE_NAME_FORMAT));
    } else if (format.stream().noneMatch(part -> part.contains(TOPIC))) {
      tables.putIfAbsent(tableOf(""), SinkOptions.TABLE_NAME_FORMAT);
    }
    return tables;
  }
}
