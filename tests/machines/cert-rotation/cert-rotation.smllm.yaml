{
  "id": "cert-rotation",
  "description": "Renew a service's TLS certificate before it expires.",
  "initial": "Select",
  "meta": {
    "smllm": 1,
    "instance": {"kind": "rotation"},
    "events": {
      "selected": {
        "description": "You know which service to renew.",
        "params": {"type": "object", "required": ["serviceName"], "properties": {"serviceName": {"pattern": "^[a-z][a-z0-9-]*$", "description": "Its folder in certs/."}}}
      },
      "signed": {"description": "The new certificate is saved as next.crt."},
      "installed": {"description": "The service presents the new certificate."},
      "reverted": {"description": "The old certificate is back."}
    }
  },
  "states": {
    "Select": {
      "entry": {"type": "prompt", "params": {"text": "Expiry alerts fire thirty days ahead. Find which service this one is for, and fire 'selected'."}},
      "on": {"selected": [
        {"target": "Due", "guard": {"type": "command", "params": {"run": "test -f \"certs/${SMLLM_PARAM_SERVICE_NAME}/live.crt\""}},
         "actions": {"type": "command", "params": {"run": "ln -sfn \"$SMLLM_PARAM_SERVICE_NAME\" \"certs/.$SMLLM_INSTANCE\""}}},
        {"target": "Select", "reenter": true}
      ]}
    },
    "Due": {
      "always": [
        {"target": "NotDue", "guard": {"type": "command", "params": {"run": "openssl x509 -noout -checkend $((30 * 24 * 3600)) -in \"certs/$SMLLM_PARAM_SERVICE_NAME/live.crt\""}}},
        {"target": "Request"}
      ]
    },
    "Request": {
      "entry": {"type": "prompt", "params": {"text": "Make next.key and a signing request, and never print the key.\nHave the user get it signed, then fire 'signed'."}},
      "on": {"signed": [
        {"target": "Install", "guard": {"type": "command", "params": {"run": "cd \"certs/.$SMLLM_INSTANCE\" && a=$(openssl x509 -noout -pubkey -in next.crt) && b=$(openssl pkey -pubout -in next.key) && [ \"$a\" = \"$b\" ]"}}},
        {"actions": {"type": "prompt", "params": {"text": "The certificate does not match the key."}}}
      ]}
    },
    "Install": {
      "entry": {"type": "prompt", "params": {"text": "Keep the old pair, swap in the new one and reload. Fire 'installed' if clients connect; if not, put the old pair back and fire 'reverted'."}},
      "on": {"installed": "Rotated", "reverted": "Request"}
    },
    "Rotated": {"type": "final", "entry": {"type": "command", "params": {"run": "rm -f \"certs/.$SMLLM_INSTANCE\""}}},
    "NotDue": {"type": "final", "entry": {"type": "command", "params": {"run": "rm -f \"certs/.$SMLLM_INSTANCE\""}}}
  }
}
