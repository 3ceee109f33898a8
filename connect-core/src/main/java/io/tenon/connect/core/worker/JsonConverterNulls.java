package io.tenon.connect.core.worker;

import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.apache.kafka.connect.storage.Converter;

/**
 * Stops Kafka's JsonConverter from replacing a null with its field's default, which it does unless
 * {@value #OPTION} is false. Neither a transform nor the sink could tell such a default from a real
 * value.
 *
 * <p>A worker creates converters for each task, and starts the task before they read any record. So
 * a starting task can configure its own converters again, and set the option if the user has not.
 */
public final class JsonConverterNulls {
  /** The name of the option, in the converter and in Kafka's transforms. */
  public static final String OPTION = "replace.null.with.default";

  private static final String JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter";

  private JsonConverterNulls() {}

  /** Call this while the task starts. */
  public static void keep(SinkTaskContext context, Map<String, String> connector) {
    if (WorkerClients.isOfWorker(context)) {
      keep(context, connector, "key");
      keep(context, connector, "value");
    }
  }

  private static void keep(SinkTaskContext context, Map<String, String> connector, String side) {
    String converterOption = side + ".converter";
    String named = OptionValues.text(connector, converterOption);
    String stated = connector.get(converterOption + "." + OPTION);
    if (!named.isEmpty() && (stated != null || !named.matches("(.*\\.)?Json(Converter)?"))) {
      return;
    }
    try {
      Converter converter = converterOf(context, side);
      if (converter.getClass().getName().equals(JSON_CONVERTER)) {
        Map<String, Object> options =
            new HashMap<>(
                PrivateFields.read(converter, AbstractConfig.class, "config").originals());
        // If the option is stated here, the worker has ignored it, because the connector does not
        // name the converter.
        options.put(OPTION, stated == null ? options.getOrDefault(OPTION, false) : stated);
        converter.configure(options, side.equals("key"));
      }
    } catch (MisconfigurationException e) {
      throw new MisconfigurationException(
          "on this version of Kafka Connect, the sink cannot tell whether its converter reads a"
              + (" null as a default; name " + converterOption + " in the connector, and for")
              + (" Kafka's JsonConverter set " + converterOption + "." + OPTION + "=false"),
          e);
    }
  }

  private static Converter converterOf(SinkTaskContext context, String side) {
    Object task = PrivateFields.read(context, Object.class, "sinkTask");
    return PrivateFields.plugin(task, Converter.class, side + "Converter");
  }
}
