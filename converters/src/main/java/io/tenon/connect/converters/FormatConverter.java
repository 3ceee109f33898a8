package io.tenon.connect.converters;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.converters.data.WindowAdapter;
import io.tenon.connect.converters.json.schema.JsonTranslation;
import io.tenon.connect.converters.registry.IncompatibleSchemaException;
import io.tenon.connect.core.config.ConverterDefinition;
import io.tenon.connect.core.config.PluginVersion;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.core.format.KeyWindow;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * The base class of the converters. It handles tombstones, windows and metrics, and classifies
 * failures.
 */
public abstract class FormatConverter implements Converter, Versioned {
  private final String format;
  private String side = "value";
  private @Nullable ConverterMetrics metrics;
  private @Nullable WindowAdapter windows;

  FormatConverter(String format) {
    this.format = format;
  }

  abstract void define(ConfigDef definition);

  abstract void setUp(AbstractConfig config, boolean isKey);

  abstract SchemaAndValue read(String topic, @Nullable Headers headers, byte[] message);

  /** Gives null for a tombstone. */
  abstract byte @Nullable [] write(
      String topic, @Nullable Headers headers, @Nullable Schema schema, @Nullable Object value);

  /**
   * Asks the registry for the latest schema of the topic's keys or values, or for the one that the
   * options choose by id, and returns it as the Connect schema of what would be read. Returns null
   * if there is no registry or no such schema.
   */
  public abstract @Nullable Schema registeredSchema(String topic);

  @Override
  public ConfigDef config() {
    ConfigDef definition = new ConverterDefinition();
    define(definition);
    KeyWindow.define(definition);
    return definition;
  }

  @Override
  public String version() {
    return PluginVersion.CURRENT;
  }

  @Override
  public synchronized void configure(Map<String, ?> options, boolean isKey) {
    side = isKey ? "key" : "value";
    metrics = ConverterMetrics.of(format);
    setUp(new AbstractConfig(config(), options, false), isKey);
    KeyWindow window = KeyWindow.of(options, isKey);
    windows = window == null ? null : new WindowAdapter(window);
  }

  @Override
  public SchemaAndValue toConnectData(String topic, byte @Nullable [] message) {
    return toConnectData(topic, null, message);
  }

  @Override
  public synchronized SchemaAndValue toConnectData(
      String topic, @Nullable Headers headers, byte @Nullable [] message) {
    try {
      SchemaAndValue data =
          message == null ? SchemaAndValue.NULL : readWhole(topic, headers, message);
      requireNonNull(metrics).read.increment();
      return data;
    } catch (RuntimeException e) {
      String advice =
          message != null && windows == null && side.equals("key")
              ? WindowAdapter.adviceFor(message)
              : "";
      throw classify(
          "Reading",
          topic,
          e instanceof DataException ? new BadRecordException(e.getMessage() + advice) : e);
    }
  }

  @Override
  public byte @Nullable [] fromConnectData(
      String topic, @Nullable Schema schema, @Nullable Object value) {
    return fromConnectData(topic, null, schema, value);
  }

  @Override
  public synchronized byte @Nullable [] fromConnectData(
      String topic, @Nullable Headers headers, @Nullable Schema schema, @Nullable Object value) {
    try {
      byte[] message =
          windows == null || value == null
              ? write(topic, headers, schema, value)
              : windows.write(value, key -> write(topic, headers, key.schema(), key.value()));
      requireNonNull(metrics).written.increment();
      return message;
    } catch (IncompatibleSchemaException e) {
      String problem = String.valueOf(e.getMessage());
      throw classify(
          "Writing",
          topic,
          schema != null && JsonTranslation.hasAmendedPart(schema)
              ? new BadRecordException("the record does not fit its JSON Schema, and " + problem)
              : new MisconfigurationException(problem));
    } catch (ClassCastException e) {
      throw classify(
          "Writing",
          topic,
          new BadRecordException("a value is not of its schema's type: " + e.getMessage()));
    } catch (RuntimeException e) {
      throw classify("Writing", topic, e);
    }
  }

  private SchemaAndValue readWhole(String topic, @Nullable Headers headers, byte[] message) {
    return windows == null
        ? read(topic, headers, message)
        : windows.read(message, key -> read(topic, headers, key));
  }

  /**
   * Returns the exception for a bad record, and throws {@link TaskFailure} for any other failure.
   * Connect may skip a record on any {@code Exception}, so only a bad record may be thrown as one.
   */
  private BadRecordException classify(String doing, String topic, RuntimeException failure) {
    String place = doing + " a " + side + " of " + topic;
    if (failure instanceof DataException) {
      requireNonNull(metrics).rejected.increment();
      return new BadRecordException(place + ": " + failure.getMessage());
    }
    throw new TaskFailure(place, failure);
  }
}
