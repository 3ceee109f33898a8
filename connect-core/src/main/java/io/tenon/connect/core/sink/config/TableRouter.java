package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.text.QuotedText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives each topic its table. */
public final class TableRouter {
  private static final String TOPIC = "${topic}";

  private final List<String> format;
  private final Map<String, TableName> mapping;

  private final boolean topicDotsDivide;
  private final String databaseSeparator;

  TableRouter(String format, String mapping, boolean topicDotsDivide, String databaseSeparator) {
    this.topicDotsDivide = topicDotsDivide;
    this.databaseSeparator = databaseSeparator;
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

  /** Throws {@link IllegalArgumentException}. */
  public static Map<String, TableName> parseMapping(String text) {
    Map<String, TableName> mapping = new LinkedHashMap<>();
    for (List<String> sides : pairs(text)) {
      if (mapping.put(QuotedText.unquote(sides.get(0)), TableName.parse(sides.get(1))) != null) {
        throw new IllegalArgumentException("the topic " + sides.get(0) + " has two tables");
      }
    }
    return mapping;
  }

  /** Each item's topic and table, as they are written. */
  public static List<List<String>> pairs(String text) {
    List<List<String>> pairs = new ArrayList<>();
    for (String item : QuotedText.items(text, ',')) {
      List<String> sides = QuotedText.split(item, '=');
      if (sides.size() != 2) {
        throw new IllegalArgumentException("expected topic=table, found " + item);
      }
      pairs.add(sides);
    }
    return pairs;
  }

  public TableName tableOf(String topic) {
    String[] halves =
        databaseSeparator.isEmpty() || mapping.containsKey(topic)
            ? new String[0]
            : topic.split(Pattern.quote(databaseSeparator), -1);
    if (halves.length != 2) {
      return named(topic);
    }
    TableName table = named(halves[1]);
    return table.parts().size() == 1
        ? new TableName(List.of(halves[0], table.parts().get(0)))
        : table;
  }

  /**
   * The topic is substituted after the format has been parsed, so that quotes in a topic's name
   * have no meaning.
   */
  private TableName named(String topic) {
    TableName mapped = mapping.get(topic);
    if (mapped != null) {
      return mapped;
    }
    List<String> parts = new ArrayList<>();
    for (String part : format) {
      String name = QuotedText.unquote(part).replace(TOPIC, topic);
      parts.addAll(
          QuotedText.isQuoted(part) || !topicDotsDivide
              ? List.of(name)
              : List.of(name.split("\\.", -1)));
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
    // ClickHouse's own connector accepts a mapping for topics that it does not read, so the tables
    // of such topics need not exist.
    if (topicDotsDivide || (topics == null && databaseSeparator.isEmpty())) {
      mapping.values().forEach(table -> tables.put(table, SinkOptions.TABLE_MAPPING));
    }
    if (topics != null) {
      topics.forEach(topic -> tables.putIfAbsent(tableOf(topic), SinkOptions.TABLE_NAME_FORMAT));
    } else if (databaseSeparator.isEmpty()
        && format.stream().noneMatch(part -> part.contains(TOPIC))) {
      tables.putIfAbsent(tableOf(""), SinkOptions.TABLE_NAME_FORMAT);
    }
    return tables;
  }
}
