"""The kinds of channel, one module each."""

from auditor.alerts.channels import chat, mail, webhook

KINDS = {kind.id: kind for kind in (chat.KIND, mail.KIND, webhook.KIND)}
