package io.tenon.connect.converters.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.failure.BadRecordException;
import java.util.Objects;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The options of the JSON format itself.
 *
 * @param envelope whether every message is Kafka's envelope of {@code schema} and {@code payload}
 * @param detectsEnvelope whether each message is checked for an envelope
 * @param usesRegistered whether reading takes types from the registered JSON Schema
 * @param content the schema of messages without an envelope, from {@code schema.content}
 */
record JsonOptions(
    boolean envelope,
    boolean detectsEnvelope,
    boolean usesRegistered,
    @Nullable Schema content,
    DecimalFormat decimals,
    NullHandling nulls) {
  static final String ENVELOPE = "schemas.enable";
  static final String CONTENT = "schema.content";
  private static final String USE_REGISTERED = "use.registered.schema";
  private static final String DECIMALS = "decimal.format";
  private static final String REPLACE_NULL = "replace.null.with.default";

  /** How a decimal is written. */
  enum DecimalFormat {
    NUMERIC,
    BASE64
  }

  static void define(OptionGroup group) {
    group
        .optional(
            ENVELOPE,
            ConfigDef.Type.BOOLEAN,
            null,
            "Each message is Kafka's envelope of `schema` and `payload`. If it is not set, such a"
                + " message is read as its payload, and none is written.")
        .optional(
            CONTENT,
            ConfigDef.Type.STRING,
            null,
            OptionGroup.parsedBy(JsonOptions::content),
            "A schema in the envelope's notation, for reading messages that have no envelope."
                + " `schemas.enable=false` turns it off.")
        .optional(
            USE_REGISTERED,
            ConfigDef.Type.BOOLEAN,
            true,
            "With a registry, a message is read with the types of its JSON Schema. If false,"
                + " reading skips the schema's id and never contacts the registry.")
        .choice(
            DECIMALS,
            DecimalFormat.class,
            DecimalFormat.NUMERIC,
            "How decimals are written. With `schema`, it also says whether a decimal in quotes is"
                + " digits or base64.")
        .optional(
            REPLACE_NULL,
            ConfigDef.Type.BOOLEAN,
            false,
            "A null becomes its field's default, in both directions.");
  }

  static JsonOptions of(AbstractConfig config) {
    Boolean envelope = config.getBoolean(ENVELOPE);
    // As in Kafka's JsonConverter, schemas.enable=false also disables schema.content.
    boolean turnedOff = Boolean.FALSE.equals(envelope);
    return new JsonOptions(
        Boolean.TRUE.equals(envelope),
        envelope == null,
        config.getBoolean(USE_REGISTERED),
        turnedOff ? null : content(Objects.toString(config.getString(CONTENT), "")),
        OptionGroup.chosen(config, DECIMALS, DecimalFormat.class),
        config.getBoolean(REPLACE_NULL) ? NullHandling.REPLACE : NullHandling.KEEP);
  }

  private static @Nullable Schema content(String text) {
    try {
      return text.isEmpty() ? null : EnvelopeSchemas.read(text.getBytes(UTF_8));
    } catch (BadRecordException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }
}
