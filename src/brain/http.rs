//! The settings that every HTTP request of the brain starts from.

use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::typestate::AgentScope;

/// Any status is an answer, not an error. A proxy is not asked for this machine's own servers.
pub fn settings(url: &str) -> ConfigBuilder<AgentScope> {
    let mut settings = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .user_agent(concat!("sprag/", env!("CARGO_PKG_VERSION")));
    if url
        .parse::<Uri>()
        .is_ok_and(|uri| matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")))
    {
        settings = settings.proxy(None);
    }
    #[cfg(feature = "tls")]
    if !url.starts_with("http://") || ureq::Proxy::try_from_env().is_some() {
        settings = settings.tls_config(system_tls());
    }
    settings
}

/// Trusts what the system trusts, `SSL_CERT_FILE` included.
#[cfg(feature = "tls")]
#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds far sooner than aws-lc"
)]
fn system_tls() -> ureq::tls::TlsConfig {
    use ureq::tls::{Certificate, RootCerts, TlsConfig};
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
        .root_certs(RootCerts::new_with_certs(&roots))
        .build()
}
