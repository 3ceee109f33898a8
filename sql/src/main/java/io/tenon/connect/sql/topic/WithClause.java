package io.tenon.connect.sql.topic;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.config.Durations;
import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.sql.logical.TopicFormat;
import io.tenon.connect.sql.logical.TopicProperties;
import io.tenon.connect.sql.logical.WindowedKey;
import io.tenon.connect.sql.script.WindowKind;
import io.tenon.connect.sql.script.WithProperty;
import io.tenon.connect.sql.tree.Identifier;
import io.tenon.connect.sql.tree.NodeLocation;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and checks the properties of a WITH clause. */
public final class WithClause {
  private static final List<String> COMMON =
      Stream.concat(
              Stream.of(
                  "KAFKA_TOPIC",
                  "TIMESTAMP",
                  "TIMESTAMP_FORMAT",
                  "PARTITIONS",
                  "REPLICAS",
                  "RETENTION_MS"),
              FormatClause.PROPERTIES.stream())
          .toList();

  private static final String WINDOW_ADVICE =
      "it belongs on a source; a result has its query's WINDOW";

  /** The properties that only some statements take, or none, and what to do instead. */
  private static final Map<String, String> ADVICE =
      Map.of(
          "START_FROM",
          "it belongs on the source that the query reads",
          "STATE_TTL",
          "it belongs on the result of a query",
          "KEY",
          "mark the column with KEY or PRIMARY KEY",
          "WINDOW_TYPE",
          WINDOW_ADVICE,
          "WINDOW_SIZE",
          WINDOW_ADVICE);

  private final Identifier owner;
  private final Map<String, WithProperty> properties = new HashMap<>();

  private WithClause(Identifier owner, List<WithProperty> given, List<String> allowed) {
    this.owner = owner;
    for (WithProperty property : given) {
      if (!allowed.contains(property.name())) {
        throw property
            .location()
            .semanticError(
                ADVICE.containsKey(property.name())
                    ? "not supported here; " + ADVICE.get(property.name())
                    : "the statement has no such property"
                        + Spelling.suggestion(property.name(), allowed));
      } else if (properties.put(property.name(), property) != null) {
        throw property.location().semanticError("the property is given twice");
      }
    }
  }

  public static WithClause ofSource(Identifier owner, List<WithProperty> given) {
    return new WithClause(
        owner,
        given,
        Stream.concat(COMMON.stream(), Stream.of("START_FROM", "WINDOW_TYPE", "WINDOW_SIZE"))
            .toList());
  }

  public static WithClause ofResult(Identifier owner, List<WithProperty> given) {
    return new WithClause(
        owner, given, Stream.concat(COMMON.stream(), Stream.of("STATE_TTL")).toList());
  }

  public static WithClause ofInsert(Identifier owner, List<WithProperty> given) {
    return new WithClause(owner, given, List.of("QUERY_ID"));
  }

  public @Nullable WithProperty get(String name) {
    return properties.get(name);
  }

  /** Returns where the property is, or else where the statement's name is. */
  public NodeLocation locationOf(String name) {
    WithProperty property = get(name);
    return property == null ? owner.location() : property.location();
  }

  public @Nullable Duration ttl() {
    return duration("STATE_TTL");
  }

  /** Returns the window that a source's keys have, or null. */
  public @Nullable WindowedKey window() {
    WindowKind kind =
        parse(
            "WINDOW_TYPE",
            "'TUMBLING', 'HOPPING' or 'SESSION'",
            text -> WindowKind.valueOf(text.toUpperCase(Locale.ROOT)));
    Duration size = duration("WINDOW_SIZE");
    if ((size != null) != (kind == WindowKind.TUMBLING || kind == WindowKind.HOPPING)) {
      throw size == null
          ? locationOf("WINDOW_TYPE")
              .semanticError(
                  "its keys hold only the start of a window; add WINDOW_SIZE, such as '5 minutes'")
          : locationOf("WINDOW_SIZE")
              .semanticError("it is for WINDOW_TYPE='TUMBLING' or 'HOPPING'");
    }
    return kind == null ? null : new WindowedKey(size == null ? 0 : size.toMillis());
  }

  private @Nullable Duration duration(String name) {
    return parse(
        name,
        "a duration such as '7 days'",
        text -> {
          if (text.chars().allMatch(Character::isDigit)) {
            throw new IllegalArgumentException("the number has no unit");
          }
          return Durations.parse(text);
        });
  }

  /**
   * Returns the properties of the statement's topic.
   *
   * @param inherited those of a query's source, or null if the statement has no query
   */
  public TopicProperties topic(
      @Nullable TopicProperties inherited, boolean hasKey, @Nullable WindowedKey window) {
    FormatClause formats = new FormatClause(this);
    TopicFormat key = formats.key(inherited, hasKey);
    TopicFormat value = formats.value(inherited);
    Long partitions = number("PARTITIONS", 1, Integer.MAX_VALUE);
    Long replicas = number("REPLICAS", 1, Short.MAX_VALUE);

    return new TopicProperties(
        topicName(),
        key,
        value,
        formats.wrapsValue(value.format()),
        partitions == null ? null : partitions.intValue(),
        replicas == null ? null : replicas.shortValue(),
        number("RETENTION_MS", -1, Long.MAX_VALUE),
        requireNonNullElse(
            parse(
                "START_FROM",
                "'earliest', 'latest' or a time such as '2026-01-01T00:00:00Z'",
                WithClause::parseStart),
            TopicProperties.EARLIEST),
        window);
  }

  public @Nullable String text(String name) {
    WithProperty property = get(name);
    return property == null ? null : property.value().strip();
  }

  private String topicName() {
    String name = requireNonNullElse(text("KAFKA_TOPIC"), owner.value());
    if (!Records.isTopicName(name)) {
      throw locationOf("KAFKA_TOPIC")
          .semanticError(
              "give a KAFKA_TOPIC of 1 to 249 ASCII letters, digits, dots, hyphens and"
                  + " underscores");
    }
    return name;
  }

  private @Nullable Long number(String name, long min, long max) {
    return parse(
        name,
        "a whole number of at least " + min,
        text -> {
          long number = Long.parseLong(text);
          if (number < min || number > max) {
            throw new IllegalArgumentException("the number is out of range");
          }
          return number;
        });
  }

  <T> @Nullable T parse(String name, String expected, Function<String, T> parser) {
    String text = text(name);
    try {
      return text == null ? null : parser.apply(text);
    } catch (IllegalArgumentException | ArithmeticException | BadRecordException e) {
      throw locationOf(name).semanticError("expected " + expected);
    }
  }

  private static long parseStart(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "earliest" -> TopicProperties.EARLIEST;
      case "latest" -> TopicProperties.LATEST;
      default ->
          Math.max(
              0, ((Instant) Temporals.UTC_MILLIS.instant().from(null).apply(text)).toEpochMilli());
    };
  }
}
