package io.tenon.connect.transforms.format;

import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.TransformOptions;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.value.WireValues;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * Parses and serializes keys and values for a transform whose records may still be bytes or text,
 * as those of a mirroring source are. Data that arrived as bytes or text leaves in the same form,
 * because the connector's converter accepts nothing else.
 */
public final class RawData {
  public static final String KEY_FORMAT = "key.format";
  public static final String VALUE_FORMAT = "value.format";

  private final @Nullable Serde keys;
  private final @Nullable Serde values;

  /**
   * The converters of the keys or of the values. The header is null unless the format uses a
   * registry.
   */
  private record Serde(
      FormatReader reader,
      Function<@Nullable Schema, Converter> writers,
      @Nullable SchemaIdHeader header) {
    static @Nullable Serde of(@Nullable Format format) {
      return format == null
          ? null
          : new Serde(format.reader(), format.writers(), format.schemaIdHeader());
    }
  }

  public RawData(AbstractConfig config) {
    keys = Serde.of(Format.of(config, KEY_FORMAT, true));
    values = Serde.of(Format.of(config, VALUE_FORMAT, false));
  }

  public static void define(ConfigDef definition) {
    OptionGroup group = new OptionGroup(definition, "Bytes and text");
    Format.define(group, KEY_FORMAT, null, "Parses a key that is still bytes or text.");
    Format.define(group, VALUE_FORMAT, null, "Parses a value that is still bytes or text.");
  }

  /** Reads options that include those of {@link #define}. */
  public static AbstractConfig read(ConfigDef definition, Map<String, ?> options) {
    return TransformOptions.read(definition, options, KEY_FORMAT + ".", VALUE_FORMAT + ".");
  }

  public SchemaAndValue key(ConnectRecord<?> record) {
    return parsed(keys, record, record.keySchema(), record.key());
  }

  public SchemaAndValue value(ConnectRecord<?> record) {
    return parsed(values, record, record.valueSchema(), record.value());
  }

  /**
   * Returns a new key in the form of the record's key: serialized if that was bytes, text or null
   * and a key format is set.
   */
  public SchemaAndValue asKey(ConnectRecord<?> record, String topic, SchemaAndValue key) {
    boolean sameForm =
        key.value() == null || (key.value() instanceof String && record.key() instanceof String);
    if (keys == null && values != null && isRaw(record.key()) && !sameForm) {
      throw new MisconfigurationException(
          "the key is bytes or text, so the new one must be written as that; set " + KEY_FORMAT);
    }
    return record.key() == null || isRaw(record.key())
        ? written(keys, topic, key, record.key())
        : key;
  }

  public SchemaAndValue asValue(ConnectRecord<?> record, String topic, SchemaAndValue value) {
    return isRaw(record.value()) ? written(values, topic, value, record.value()) : value;
  }

  /**
   * Removes the schema ID header from each result whose key or value has been serialized again. The
   * new bytes have their schema ID in a prefix, and a reader would prefer the stale header.
   */
  public <R extends ConnectRecord<R>> List<R> withoutStaleSchemaIds(R record, List<R> results) {
    if (keys == null && values == null) {
      return results;
    }
    return results.stream()
        .map(result -> withoutStaleId(keys, result, record.key(), result.key()))
        .map(result -> withoutStaleId(values, result, record.value(), result.value()))
        .toList();
  }

  /** Returns whether the data is bytes or text, which has no fields until a format parses it. */
  public static boolean isRaw(@Nullable Object data) {
    return data instanceof byte[] || data instanceof ByteBuffer || data instanceof String;
  }

  private static <R extends ConnectRecord<R>> R withoutStaleId(
      @Nullable Serde serde, R result, @Nullable Object former, @Nullable Object current) {
    return serde == null || serde.header == null || Objects.equals(former, current)
        ? result
        : serde.header.removedFrom(result);
  }

  private static SchemaAndValue parsed(
      @Nullable Serde serde,
      ConnectRecord<?> record,
      @Nullable Schema schema,
      @Nullable Object data) {
    if (serde == null || data == null || !isRaw(data)) {
      return new SchemaAndValue(schema, data);
    }
    return serde.reader.read(
        record.topic(),
        serde.header == null ? null : serde.header.of(record),
        data instanceof String text ? WireValues.utf8(text) : WireValues.bytes(data));
  }

  private static SchemaAndValue written(
      @Nullable Serde serde, String topic, SchemaAndValue data, @Nullable Object original) {
    if (serde == null || data.value() == null) {
      return data;
    }
    byte[] bytes =
        serde.writers.apply(data.schema()).fromConnectData(topic, data.schema(), data.value());
    return original instanceof String && bytes != null
        ? new SchemaAndValue(Schema.OPTIONAL_STRING_SCHEMA, WireValues.text(bytes, 0, bytes.length))
        : new SchemaAndValue(Schema.OPTIONAL_BYTES_SCHEMA, bytes);
  }
}
