package io.tenon.connect.transforms.upsert;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.text.QuotedText;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.transforms.format.RawData;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * The options of ToUpsert.
 *
 * @param keyFields empty to use the source's primary key
 * @param opField empty to add no such field
 * @param positionField empty to add no such field
 */
public record UpsertOptions(
    List<String> keyFields,
    String opField,
    String positionField,
    String topicFormat,
    boolean dropsTruncates,
    boolean keepsUnavailable) {
  static final String KEY_FIELDS = "key.fields";
  static final String ON_TRUNCATE = "on.truncate";
  static final String ON_UNAVAILABLE = "on.unavailable.value";
  private static final String OP_FIELD = "op.field";
  private static final String POSITION_FIELD = "position.field";
  private static final String TOPIC_FORMAT = "topic.format";
  private static final String SAME_TOPIC = "${topic}";
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\$\\{(topic|database|schema|table)}", Pattern.CASE_INSENSITIVE);

  private enum OnTruncate {
    FAIL,
    DROP
  }

  private enum OnUnavailable {
    FAIL,
    KEEP
  }

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    new OptionGroup(definition, "Upserts")
        .optional(
            KEY_FIELDS,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(UpsertOptions::parseNames),
            "The columns of the new key. By default the primary key, as the event or its record's"
                + " key names it.")
        .optional(
            OP_FIELD,
            ConfigDef.Type.STRING,
            "",
            "A new field for the operation: `c` for an insert, `u` for an update, `r` for a"
                + " snapshot's row.")
        .optional(
            POSITION_FIELD,
            ConfigDef.Type.STRING,
            "",
            "A new field for the event's place in the source's log, as a number that rises along"
                + " it.")
        .optional(
            TOPIC_FORMAT,
            ConfigDef.Type.STRING,
            SAME_TOPIC,
            OptionGroup.parsedBy(UpsertOptions::checkTopicFormat),
            "The new topic, from `${topic}`, `${database}`, `${schema}` and `${table}`. Set it"
                + " where tables share a topic, or their keys would meet.")
        .choice(
            ON_TRUNCATE,
            OnTruncate.class,
            OnTruncate.FAIL,
            "A truncated or dropped table has no keys to delete. `fail` makes a bad record of the"
                + " event, except that Debezium's passes on to a Tenon sink.")
        .choice(
            ON_UNAVAILABLE,
            OnUnavailable.class,
            OnUnavailable.FAIL,
            "What becomes of a row with Debezium's marker of an unchanged value. Tenon's sinks"
                + " understand it; other sinks would store it.");
    RawData.define(definition);
    return definition;
  }

  public static boolean keepsTopic(Map<String, String> options) {
    return Objects.toString(options.get(TOPIC_FORMAT), SAME_TOPIC).strip().equals(SAME_TOPIC);
  }

  static UpsertOptions of(AbstractConfig config) {
    String opField = config.getString(OP_FIELD);
    if (!opField.isEmpty() && opField.equals(config.getString(POSITION_FIELD))) {
      throw new OptionException(POSITION_FIELD, "it is the same as " + OP_FIELD);
    }
    return new UpsertOptions(
        parseNames(config.getString(KEY_FIELDS)),
        opField,
        config.getString(POSITION_FIELD),
        config.getString(TOPIC_FORMAT),
        OptionGroup.chosen(config, ON_TRUNCATE, OnTruncate.class) == OnTruncate.DROP,
        OptionGroup.chosen(config, ON_UNAVAILABLE, OnUnavailable.class) == OnUnavailable.KEEP);
  }

  boolean routes() {
    return !topicFormat.equals(SAME_TOPIC);
  }

  /**
   * Returns an event's new topic. The origin is the object whose fields name the database and the
   * table.
   */
  String topic(String topic, @Nullable Object origin) {
    if (!routes()) {
      return topic;
    }
    String name =
        PLACEHOLDER
            .matcher(topicFormat)
            .replaceAll(
                placeholder -> {
                  String part = placeholder.group(1).toLowerCase(Locale.ROOT);
                  Object value = part.equals("topic") ? topic : Rows.get(origin, part);
                  value = value == null && part.equals("database") ? Rows.get(origin, "db") : value;
                  if (value == null) {
                    throw new BadRecordException(
                        TOPIC_FORMAT + " needs the " + part + ", which the event does not name");
                  }
                  return Matcher.quoteReplacement(value.toString());
                });
    return Records.topicName(name, TOPIC_FORMAT);
  }

  private static List<String> parseNames(String text) {
    return QuotedText.items(text, ',').stream().map(QuotedText::unquote).distinct().toList();
  }

  private static void checkTopicFormat(String text) {
    if (!PLACEHOLDER.matcher(text).replaceAll("x").matches("[\\w.-]+")) {
      throw new IllegalArgumentException(
          "expected a topic's name, with ${topic}, ${database}, ${schema} or ${table} in it");
    }
  }
}
