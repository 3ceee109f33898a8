package io.tenon.connect.sql.format;

import io.tenon.connect.converters.FormatConverter;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.topic.InferredType;
import io.tenon.connect.sql.topic.SchemaRequest;
import io.tenon.connect.sql.tree.NodeLocation;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.ConnectException;

/** Asks the registry for the schemas of the sources that leave their columns out. */
public final class RegisteredTypes {
  private RegisteredTypes() {}

  /**
   * Returns the schema in a script's notation. Throws {@link OutageException} at once if the
   * registry cannot be reached, whose cause is the error to show at submission. Throws {@link
   * OptionException} for any other failure.
   */
  public static String fetch(SchemaRequest request, SqlOptions options) {
    NodeLocation location = request.source().location();
    Map<String, String> settings = ConverterFactory.settings(request.format(), location, options);
    settings.putAll(Map.of("retry.timeout.ms", "0", "max.retries", "0"));
    FormatConverter converter = (FormatConverter) request.format().format().newConverter();
    String cannot =
        "the "
            + request.side()
            + " columns of "
            + request.source().value()
            + " cannot be inferred: ";
    Schema schema;
    try {
      converter.configure(settings, request.isKey());
      schema = converter.registeredSchema(request.topic());
      if (schema != null) {
        return InferredType.notation(schema);
      }
    } catch (ConnectException | IllegalArgumentException e) {
      if (e.getCause() instanceof OutageException outage) {
        String problem = cannot + outage.getMessage();
        throw new OutageException(problem, new OptionException(RegistryOptions.URL, problem));
      }
      throw SqlOptions.mistake(location, cannot + e.getMessage() + "; mend that, or list them");
    }
    if (request.isRequired()) {
      throw SqlOptions.mistake(
          location,
          (cannot + "the registry has no subject " + request.topic() + "-" + request.side())
              + " with a typed schema. Check KAFKA_TOPIC and the formats, list the columns, or"
              + " wait until the topic's producer has written a record");
    }
    return SchemaRequest.NO_SCHEMA;
  }
}
