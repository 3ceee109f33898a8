package io.tenon.connect.converters.avro.schema;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.converters.data.FieldMatcher;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.NameValidator;

/**
 * Checks names against Avro's rules, and scrubs invalid names exactly as Confluent's converter
 * does.
 */
public final class AvroNames {
  private AvroNames() {}

  static String ofField(String name, boolean scrubs) {
    if (!scrubs && !isLegal(name)) {
      throw forbidden("field", name);
    }
    return scrubs ? FieldMatcher.scrub(name) : name;
  }

  public static String ofType(String fullName, boolean scrubs) {
    List<String> parts = List.of(fullName.split("\\.", -1));
    // The namespace is not checked: Debezium's namespaces often contain a hyphen, and registries
    // accept that.
    if (!scrubs && !isLegal(parts.get(parts.size() - 1))) {
      throw forbidden("schema", fullName);
    }
    return scrubs ? parts.stream().map(FieldMatcher::scrub).collect(joining(".")) : fullName;
  }

  static void check(String fullName) {
    if (!Stream.of(fullName.split("\\.", -1)).allMatch(AvroNames::isLegal)) {
      throw new IllegalArgumentException("expected a name such as com.example.Order");
    }
  }

  private static boolean isLegal(String name) {
    return !name.isEmpty() && NameValidator.UTF_VALIDATOR.validate(name).isOK();
  }

  private static BadRecordException forbidden(String what, String name) {
    return new BadRecordException(
        "Avro forbids the name of the "
            + what
            + " "
            + Names.quote(name)
            + "; rename it, or set "
            + AvroOptions.SCRUB
            + "=true");
  }
}
