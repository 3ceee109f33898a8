package io.tenon.connect.converters.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.text.Names;
import java.net.URLEncoder;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A client of Confluent's REST API. A schema id that the registry reports as unknown makes a bad
 * record. Every other refusal by the registry is a misconfiguration.
 */
public final class RegistryClient {
  private static final int LATEST = -1;
  private static final int MAX_REFERENCES = 1000;

  private final RegistryTransport transport;
  private final boolean normalize;

  RegistryClient(RegistryTransport transport, boolean normalize) {
    this.transport = transport;
    this.normalize = normalize;
  }

  /** The subject, if it is known, lets a registry find the schema's context and check access. */
  Optional<RegisteredSchema> byId(SchemaId id, @Nullable String subject) {
    String path =
        id.guid() == null
            ? "/schemas/ids/" + id.number() + (subject == null ? "" : "?subject=" + encode(subject))
            : "/schemas/guids/" + id.guid();
    HttpRequester.Response response =
        subject == null ? transport.fetchFromAny(path) : transport.call(path, null);
    if (response.isNotFound() && subject != null) {
      return byId(id, null);
    }
    return response.isNotFound() || (response.status() == 404 && id.guid() != null && isRegistry())
        ? Optional.empty()
        : Optional.of(
            RegisteredSchema.of(
                require(response, "schema", "fetching the schema of " + id),
                id.guid() == null ? id.number() : -1,
                requireNonNullElse(subject, "")));
  }

  RegisteredSchema latest(String subject) {
    return version(subject, LATEST, "");
  }

  /** Returns null if the registry has no such subject. */
  @Nullable RegisteredSchema latestIfAny(String subject) {
    HttpRequester.Response response =
        transport.call("/subjects/" + encode(subject) + "/versions/latest", null);
    return response.isNotFound()
        ? null
        : RegisteredSchema.of(
            require(response, "schema", "fetching subject " + Names.quote(subject)), -1, subject);
  }

  private RegisteredSchema version(String subject, int version, String query) {
    String name = version == LATEST ? "latest" : Integer.toString(version);
    HttpRequester.Response response =
        transport.call("/subjects/" + encode(subject) + "/versions/" + name + query, null);
    return RegisteredSchema.of(
        require(
            response, "schema", "fetching version " + name + " of subject " + Names.quote(subject)),
        -1,
        subject);
  }

  RegisteredSchema register(String subject, RegisteredSchema schema) {
    HttpRequester.Response response =
        transport.call(
            "/subjects/" + encode(subject) + "/versions?normalize=" + normalize, body(schema));
    return withId(
        schema,
        require(response, "id", "registering a schema under subject " + Names.quote(subject)));
  }

  RegisteredSchema lookUp(String subject, RegisteredSchema schema) {
    HttpRequester.Response response = find(subject, schema);
    if (response.isNotFound()) {
      throw new MisconfigurationException(
          (transport + " does not have the record's schema under subject " + Names.quote(subject))
              + ("; register it, or set "
                  + RegistryOptions.AUTO_REGISTER
                  + " or "
                  + RegistryOptions.LATEST)
              + (". The schema is " + schema.text()));
    }
    return withId(
        schema,
        require(response, "id", "looking a schema up under subject " + Names.quote(subject)));
  }

  /** Returns null if the subject lacks the schema, or if this user may not read the subject. */
  @Nullable Integer versionIn(String subject, RegisteredSchema schema) {
    HttpRequester.Response response = find(subject, schema);
    JsonNode version = response.body().path("version");
    return response.isSuccess() && version.isInt() ? version.intValue() : null;
  }

  /** Returns the texts of all that a schema refers to, by their names and in dependency order. */
  public Map<String, String> references(RegisteredSchema schema) {
    Map<String, String> texts = new LinkedHashMap<>();
    collect(schema, new HashSet<>(), texts);
    return texts;
  }

  @Override
  public String toString() {
    return transport.toString();
  }

  private void collect(RegisteredSchema schema, Set<String> names, Map<String, String> texts) {
    for (RegisteredSchema.Reference reference : schema.references()) {
      if (names.add(reference.name())) {
        if (names.size() > MAX_REFERENCES) {
          throw new BadRecordException(
              "the schema has more than " + MAX_REFERENCES + " references");
        }
        // A schema still needs a reference that has since been soft-deleted.
        RegisteredSchema referred =
            version(schema.subjectOf(reference), reference.version(), "?deleted=true");
        collect(referred, names, texts);
        texts.put(reference.name(), referred.text());
      }
    }
  }

  /**
   * Checks that the URL leads to a registry. A request by GUID gets a plain 404 both from a
   * registry that predates GUIDs and from a wrong URL.
   */
  private boolean isRegistry() {
    HttpRequester.Response response = transport.call("/schemas/ids/" + Integer.MAX_VALUE, null);
    return response.isNotFound() || response.body().has("schema");
  }

  private HttpRequester.Response find(String subject, RegisteredSchema schema) {
    return transport.call("/subjects/" + encode(subject) + "?normalize=" + normalize, body(schema));
  }

  private JsonNode require(HttpRequester.Response response, String field, String doing) {
    if (response.isSuccess() && response.body().hasNonNull(field)) {
      return response.body();
    }
    String advice =
        switch (response.status()) {
          case 401, 403 -> "check the registry's login and what it may do";
          case 409 -> "the subject's compatibility setting forbids the record's schema";
          case 422 -> "check the schema and the registry's mode";
          default ->
              response.isNotFound()
                  ? "register it first"
                  : "check " + RegistryOptions.URL + ", whose path must be that of Confluent's API";
        };
    String problem = doing + ", " + transport + " answered " + response + "; " + advice;
    throw response.status() == 409
        ? new IncompatibleSchemaException(problem)
        : new MisconfigurationException(problem);
  }

  private static RegisteredSchema withId(RegisteredSchema schema, JsonNode response) {
    RegisteredSchema found = RegisteredSchema.of(response, -1, "");
    return new RegisteredSchema(
        found.number(),
        found.guid(),
        schema.type(),
        schema.text(),
        schema.references(),
        schema.context());
  }

  private static JsonNode body(RegisteredSchema schema) {
    ObjectNode body = JsonNodeFactory.instance.objectNode().put("schema", schema.text());
    if (!schema.type().equals(RegisteredSchema.AVRO)) {
      body.put("schemaType", schema.type());
    }
    for (RegisteredSchema.Reference reference : schema.references()) {
      body.withArrayProperty("references")
          .addObject()
          .put("name", reference.name())
          .put("subject", reference.subject())
          .put("version", reference.version());
    }
    return body;
  }

  private static String encode(String subject) {
    return URLEncoder.encode(subject, UTF_8).replace("+", "%20");
  }
}
