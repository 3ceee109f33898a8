package io.tenon.connect.converters.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.cert.CertificateException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Sends one HTTP request at a time, with a timeout and a limit on the size of the response. */
final class HttpRequester {
  static final String READ_TIMEOUT = "http.read.timeout.ms";
  private static final int MAX_RESPONSE_BYTES = 8 << 20;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClients clients;
  private final long limitMs;
  private @Nullable HttpClient client;

  /** A response. A body that is not JSON, such as a proxy's error page, is a missing node. */
  record Response(int status, JsonNode body) {
    boolean isSuccess() {
      return status / 100 == 2;
    }

    /**
     * Returns true only for the registry's own 404, and not for a 404 from a wrong path or a proxy.
     */
    boolean isNotFound() {
      return status == 404 && body.path("error_code").asInt() / 100 == 404;
    }

    @Override
    public String toString() {
      String message = body.path("message").asText();
      return "HTTP "
          + status
          + (message.isEmpty()
              ? ""
              : ", " + message.substring(0, Math.min(message.length(), 1000)));
    }
  }

  HttpRequester(AbstractConfig config) {
    clients = new HttpClients(config);
    limitMs = (long) config.getInt(HttpClients.CONNECT_TIMEOUT) + config.getInt(READ_TIMEOUT);
  }

  /**
   * Throws {@link OutageException} if the server is unreachable, times out, or returns a retriable
   * status.
   */
  Response send(HttpRequest request, String server) {
    if (client == null) {
      client = clients.open();
    }
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    CompletableFuture<HttpResponse<Void>> pending =
        client.sendAsync(
            request,
            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                chunk ->
                    chunk
                        .filter(bytes -> body.size() <= MAX_RESPONSE_BYTES)
                        .ifPresent(body::writeBytes)));
    int status = await(pending, server).statusCode();
    if (body.size() > MAX_RESPONSE_BYTES) {
      throw new MisconfigurationException(
          server + " answered with more than " + MAX_RESPONSE_BYTES + " bytes");
    }
    Response response = new Response(status, parse(body.toByteArray()));
    if (status == 408 || status == 429 || status >= 500) {
      throw new OutageException(server + " answered " + response, null);
    }
    return response;
  }

  private HttpResponse<Void> await(CompletableFuture<HttpResponse<Void>> pending, String server) {
    try {
      return pending.get(limitMs, TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw new OutageException(server + " did not answer in " + limitMs + " ms", e);
    } catch (ExecutionException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof CertificateException) {
          throw new MisconfigurationException(
              ("the certificate of " + server + " is not accepted (" + cause.getMessage())
                  + "); check schema.registry.ssl.truststore.location");
        }
      }
      throw new OutageException(server + " cannot be reached: " + e.getCause(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("interrupted while waiting for " + server, e);
    } finally {
      pending.cancel(true);
    }
  }

  private static JsonNode parse(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }
}
