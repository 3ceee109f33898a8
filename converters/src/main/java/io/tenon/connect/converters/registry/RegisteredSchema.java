package io.tenon.connect.converters.registry;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A schema as a registry stores it.
 *
 * @param number the schema's id, or -1 if the registry's response has none
 * @param type {@code AVRO}, {@code JSON} or {@code PROTOBUF}
 * @param context the prefix of subjects in the schema's context, such as {@code :.sales:}, or an
 *     empty string for the default context
 */
public record RegisteredSchema(
    int number,
    @Nullable UUID guid,
    String type,
    String text,
    List<Reference> references,
    String context) {
  public static final String AVRO = "AVRO";
  public static final String JSON = "JSON";

  public static final String PROTOBUF = "PROTOBUF";
  private static final Pattern CONTEXT = Pattern.compile(":\\.[^:]*:");

  /** Another schema that this one uses. Version -1 is the latest. */
  public record Reference(String name, String subject, int version) {}

  public Framing.EncodedId encodedId() {
    return new Framing.EncodedId(number, guid);
  }

  /** A reference that names no context belongs to the context of this schema. */
  String subjectOf(Reference reference) {
    return contextOf(reference.subject).isEmpty() ? context + reference.subject : reference.subject;
  }

  /** Parses a response. {@code subject} is the subject of the request, or empty if it had none. */
  static RegisteredSchema of(JsonNode response, int knownNumber, String subject) {
    List<Reference> references = new ArrayList<>();
    for (JsonNode reference : response.path("references")) {
      references.add(
          new Reference(
              reference.path("name").asText(),
              reference.path("subject").asText(),
              reference.path("version").asInt(-1)));
    }
    String guid = response.path("guid").textValue();
    return new RegisteredSchema(
        response.path("id").asInt(knownNumber),
        guid == null ? null : UUID.fromString(guid),
        response.path("schemaType").asText(AVRO),
        response.path("schema").asText(),
        references,
        contextOf(contextOf(subject).isEmpty() ? response.path("subject").asText() : subject));
  }

  private static String contextOf(String subject) {
    Matcher context = CONTEXT.matcher(subject);
    return context.lookingAt() ? context.group() : "";
  }
}
